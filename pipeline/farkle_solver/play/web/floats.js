// The arrays that the page is given as text.

/**
 * @param {string} base64 of little-endian 64-bit floats
 * @returns {{length: number, at(index: number): number}}
 */
export function floats(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const view = new DataView(bytes.buffer);
  return { length: bytes.length / 8, at: (index) => view.getFloat64(8 * index, true) };
}
