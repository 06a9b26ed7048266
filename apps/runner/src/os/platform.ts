import { constants } from 'node:fs';

/** The plain facts that differ between Linux and macOS. */
interface Platform {
  /** A UTF-8 locale that is always installed. */
  locale: string;
  /** What its terminals start a shell with. */
  shellArgs: string[];
  /** The file in the home that such a bash reads. */
  bashProfile: string;
  /** Where its package managers put programs, besides a service's bare PATH. */
  programFolders: string[];
  /** Without a line editor, the terminal itself gathers a line, and silently drops what passes this. */
  maxPlainLineBytes: number;
  /** Only the holder of a terminal can learn cheaply which program is in its foreground. */
  hostNamesForeground: boolean;
  /** The flag of `open` that refuses a symbolic link: on Linux at a path's end, and on macOS anywhere in it. */
  noLinksFlag: number;
  /** Keeps the machine awake while `cat` runs. That ends with its input, even if the daemon is killed. */
  inhibitor: [string, ...string[]];
  /** Where this process's open files have paths that survive a rename, if anywhere. */
  descriptorFolder?: string;
}

const LINUX: Platform = {
  locale: 'C.UTF-8',
  shellArgs: [],
  bashProfile: '.bashrc',
  programFolders: [],
  maxPlainLineBytes: 4095,
  hostNamesForeground: false,
  noLinksFlag: constants.O_NOFOLLOW,
  inhibitor: ['systemd-inhibit', '--what=idle', '--who=Farhand', '--why=An agent is working or waiting', 'cat'],
  descriptorFolder: '/proc/self/fd',
};

const MACOS: Platform = {
  locale: 'en_US.UTF-8',
  // People's PATH depends on a login shell.
  shellArgs: ['-l'],
  bashProfile: '.bash_profile',
  programFolders: ['/opt/homebrew/bin', '/usr/local/bin'],
  maxPlainLineBytes: 1023,
  hostNamesForeground: true,
  // O_NOFOLLOW_ANY, which Node does not name.
  noLinksFlag: 0x2000_0000,
  inhibitor: ['caffeinate', '-i', 'cat'],
};

/** Chooses what this machine's system needs. Outside `os/`, it is for where another program differs. */
export function byPlatform<Value>(choices: { linux: Value; macos: Value }): Value {
  return process.platform === 'darwin' ? choices.macos : choices.linux;
}

export const PLATFORM: Platform = byPlatform({ linux: LINUX, macos: MACOS });

/** As packages name their folders of native code. */
export const NATIVE_TARGET = `${process.platform}-${process.arch}`;
