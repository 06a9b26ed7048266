/** Whether a file is called like a picture that browsers show. Only its content says whether it is one. */
export function isPictureName(name: string): boolean {
  return /\.(?:a?png|jpe?g|gif|webp|avif|bmp|ico|svg)$/i.test(name);
}
