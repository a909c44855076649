// The server sets these on every request, over whatever the client sent.
export const ADDRESS_HEADER = "x-slipway-address";
export const NONCE_HEADER = "x-slipway-nonce";
