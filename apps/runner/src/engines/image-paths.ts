/** Just before the last letter of a picture's name. */
const IN_EXTENSION = /(?<=\.(?:pn(?=g\b)|jpe?(?=g\b)|gi(?=f\b)|web(?=p\b)|bm(?=p\b)))/i;

/**
 * Cuts a paste so that no piece holds a picture's whole path. An engine would put the picture in the place of the path,
 * and lose the Enter that comes while it reads the file.
 */
export function splitImagePaths(paste: string): string[] {
  return paste.split(IN_EXTENSION);
}
