/** What a page keeps across a reload. The browser may refuse storage, and the page then works without it. */
type Area = 'localStorage' | 'sessionStorage';

export function readSaved<Value>(area: Area, key: string, otherwise: Value): Value {
  try {
    return JSON.parse(window[area].getItem(`farhand:${key}`) ?? 'null') ?? otherwise;
  } catch (error) {
    console.warn(`Could not read ${key} from this browser's storage.`, error);
    return otherwise;
  }
}

/** Null forgets the key. */
export function save(area: Area, key: string, value: unknown): void {
  try {
    if (value === null) window[area].removeItem(`farhand:${key}`);
    else window[area].setItem(`farhand:${key}`, JSON.stringify(value));
  } catch (error) {
    console.warn(`Could not keep ${key} in this browser's storage.`, error);
  }
}

/** The keys that are kept for every tab. */
export function savedKeys(): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) => key.match(/^farhand:(.*)/s)?.[1] ?? []);
  } catch (error) {
    console.warn("Could not list this browser's storage.", error);
    return [];
  }
}

/** Calls `onChange` when another tab changes this key, for as long as the page is open. */
export function watchSaved(key: string, onChange: () => void): void {
  addEventListener('storage', (event) => {
    if (event.key === null || event.key === `farhand:${key}`) onChange();
  });
}
