/** Each route's answer names the server's version in this header. */
export const VERSION_HEADER = 'Farhand-Version';

export function splitRoute(name: string): { method: string; path: string } {
  const [method = '', path = ''] = name.split(' ');
  return { method, path };
}
