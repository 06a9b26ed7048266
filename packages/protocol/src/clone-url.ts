import { Failure } from './failure.ts';
import { maskSecrets } from './secrets.ts';

// No part may start with a dash, which ssh or git would read as a flag.
const USER = String.raw`(?<user>\w[\w.+-]*)@`;
const HOST = String.raw`(?<host>\w[\w.-]*|\[[\da-f:]+\])`;
const PATH = String.raw`(?<path>/?[\p{L}\p{N}_.~%][\p{L}\p{N}_.~%+=,/-]*)`;

const WITH_SCHEME = new RegExp(`^(?:https?|ssh)://(?:${USER})?${HOST}(?::\\d{1,5})?/${PATH}$`, 'iu');
const LIKE_SCP = new RegExp(`^(?!(?:file|https?|ssh|git):)(?:${USER})?${HOST}:${PATH}$`, 'iu');
const WITHOUT_SCHEME = /^(?:[a-z\d][a-z\d-]*\.)+[a-z]{2,}\/./i;
const WITH_PASSWORD = /^(?:[a-z+]+:\/\/)?[^/:]*:(?![/:]).*@/i;

/** Neither repeats the URL, which may hold a secret. */
const HAS_SECRET =
  "That URL has a password or a token in it. Leave that out: the clone uses the machine's own git credentials or ssh key.";
const NO_REMOTE = 'That is not the URL of a git remote. Give one like https://HOST/OWNER/NAME or git@HOST:OWNER/NAME.';

/** The name before the `@` may be a token, and so may the query. Git needs neither. */
function bareWebUrl(url: string): string {
  return url.replace(/[?#].*/, '').replace(/^(https?:\/\/)[^/]*@/i, '$1');
}

/** A remote as a person pastes it, made safe to hand to git, and the folder that git would name after it. */
export function parseCloneUrl(typed: string): { url: string; folder: string } {
  const pasted = typed.trim().replace(/^git clone +/, '');
  if (WITH_PASSWORD.test(pasted)) throw new Failure('invalid_request', HAS_SECRET);
  const whole = WITHOUT_SCHEME.test(pasted) ? `https://${pasted}` : pasted;
  const url = (/^https?:\/\//i.test(whole) ? bareWebUrl(whole) : whole)
    .replace(/^\w+:\/\//, (scheme) => scheme.toLowerCase())
    .replace(/\/+$/, '');
  const { user = '', path } = (WITH_SCHEME.exec(url) ?? LIKE_SCP.exec(url))?.groups ?? {};
  if (!path) throw new Failure('invalid_request', NO_REMOTE);
  if (maskSecrets(user) !== user) throw new Failure('invalid_request', HAS_SECRET);
  const last = path.replace(/\/?\.git$/i, '').replace(/.*\//, '');
  return { url, folder: last.replaceAll('%20', ' ') };
}
