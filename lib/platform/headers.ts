// The server sets these on every request, overwriting whatever the client sent.
export const ADDRESS_HEADER = "x-slipway-address";
export const URL_HEADER = "x-slipway-url";
export const NONCE_HEADER = "x-slipway-nonce";

/** With each change, a page names the team that it shows. */
export const TEAM_HEADER = "x-slipway-team";
