import { shellWord } from '@farhand/protocol';

/**
 * What the console's line runs. It does only what must come before Node can: the package then installs itself. All of
 * it is in a function, so a download that is cut short runs nothing.
 */
export function installScript(publicUrl: string, nodeVersion: string): string {
  const [major, minor] = nodeVersion.split('.');
  return `#!/bin/sh
# Installs this server's Farhand for the current user, and pairs the machine. It never uses sudo.
fail() {
  printf 'farhand: %s\\n' "$1" >&2
  exit 1
}

main() {
  url=${shellWord(publicUrl)}
  remedy='Install Node ${nodeVersion} or later from https://nodejs.org, or run \`nvm install --lts\` or \`brew install node\`. Then paste the line again.'
  case $(uname -s) in
    Linux | Darwin) ;;
    *) fail 'Farhand runs on Linux and macOS. On Windows, paste the line in WSL.' ;;
  esac
  command -v node >/dev/null || fail "There is no Node on your PATH. $remedy"
  found=$(node --version) || fail "Your Node does not run. $remedy"
  numbers=\${found#v}
  major=\${numbers%%.*}
  minor=\${numbers#*.}
  { [ "$major" -gt ${major} ] || { [ "$major" -eq ${major} ] && [ "\${minor%%.*}" -ge ${minor} ]; }; } 2>/dev/null ||
    fail "Your Node is $found, which is too old. $remedy"

  folder=$(mktemp -d) || exit 1
  trap 'rm -rf "$folder"' EXIT
  trap 'exit 1' HUP INT TERM
  printf 'Downloading from %s...\\n' "$url" >&2
  curl -fsSg -o "$folder/farhand.tgz" "$url/install/farhand.tgz" && gzip -t "$folder/farhand.tgz" &&
    tar -xzf "$folder/farhand.tgz" -C "$folder" ||
    fail 'The download failed, as shown above. Nothing has changed. Paste the line again.'
  node "$folder/package/bin/farhand.js" set-up "$url" "$@"
}

main "$@"
`;
}
