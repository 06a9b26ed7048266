const UNITS = ['KiB', 'MiB', 'GiB', 'TiB'];

export function sizeWords(bytes: number): string {
  const power = UNITS.findLastIndex((_, index) => bytes >= 1024 ** (index + 1));
  if (power < 0) return `${bytes} B`;
  const count = bytes / 1024 ** (power + 1);
  return `${count.toFixed(count < 10 ? 1 : 0)} ${UNITS[power]}`;
}
