import { Failure, MAX_PICTURE_BYTES } from '@farhand/protocol';

export function tooLarge(): Failure {
  const limit = `${MAX_PICTURE_BYTES / 2 ** 20} MiB`;
  return new Failure('too_large', `This picture is over the limit of ${limit}. Open it on its machine.`);
}

export function noPicture(): Failure {
  return new Failure('conflict', 'This file is no picture, or is in a format that browsers do not show.');
}
