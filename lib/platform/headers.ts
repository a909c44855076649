// The server sets these on every request, over whatever the client sent.
export const ADDRESS_HEADER = "x-slipway-address";
export const URL_HEADER = "x-slipway-url";
export const NONCE_HEADER = "x-slipway-nonce";

/** The body of the refusal of an oversized request, which Next hands to an action's caller as an error's message. */
export const TOO_LARGE = "The request is larger than the limit of 1 MB.";
