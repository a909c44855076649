export const MAX_INPUT_BYTES = 1024 * 1024;
export const MAX_FILE_BYTES = 20 * MAX_INPUT_BYTES;
