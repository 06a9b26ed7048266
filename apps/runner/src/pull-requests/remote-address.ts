/** A repository on a forge, as a remote's URL names it. */
export interface RemoteAddress {
  host: string;
  /** As in `acme/shop`. Undefined for a path of another form, which is not GitHub's. */
  name: string | undefined;
  /** Over SSH, the host may be an alias from the person's SSH settings. */
  isSsh: boolean;
}

const WITH_SCHEME = /^(https?|git|ssh|git\+ssh|ssh\+git):\/\/(?:[^/]*@)?(\w[\w.-]*)(?::\d*)?\/(.+)$/i;
const SCP_STYLE = /^(?:[^/@]+@)?(\w[\w.-]*):(?!\/\/|:)(.+)$/;
const OWNER_AND_NAME = /^\/*([\w-][\w.-]*\/(?!\.\.?\/*$)[\w.-]+?)(?:\.git)?\/*$/;
/** GitHub's other names for itself. */
const GITHUB = /^(www|ssh)\.(?=github\.com$)/;

export const forgeHost = (host: string): string => host.toLowerCase().replace(GITHUB, '');

/** Undefined for a folder on this machine. */
export function parseRemote(url: string): RemoteAddress | undefined {
  const [scheme, host, path] = WITH_SCHEME.exec(url)?.slice(1) ?? ['ssh', ...(SCP_STYLE.exec(url)?.slice(1) ?? [])];
  if (!scheme || !host || !path) return undefined;
  return { host: forgeHost(host), name: OWNER_AND_NAME.exec(path)?.[1], isSsh: /ssh/i.test(scheme) };
}
