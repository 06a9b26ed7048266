/** For `catch`: makes an error of that class a value. Any other is thrown on. */
export function asValue<Kind extends Error>(kind: new (...args: never[]) => Kind): (error: unknown) => Kind {
  return (error) => {
    if (error instanceof kind) return error;
    throw error;
  };
}
