import { expect, it } from 'vitest';
import { drain, jsonLines, scratchFile } from '../../../../tests/engines/support/transcripts.ts';
import { png } from '../../../../tests/support/png.ts';
import { codexTranscript as format } from '../engines/codex/transcript.ts';
import { parsePictureRef, pictureIn } from './pictures.ts';

const part = (bytes) => ({ type: 'input_image', image_url: `data:image/png;base64,${bytes.toString('base64')}` });
const seen = (payload) => ({ type: 'response_item', payload });
const prompt = (text) => ({ type: 'event_msg', payload: { type: 'user_message', message: text } });

it("names Codex's pictures outside code mode, the same however the reading is split, and never a remote one", async () => {
  const [pasted, viewed] = [png(2, 2), png(3, 3)];
  const remote = { type: 'input_image', image_url: 'https://example.com/a.png' };
  const entries = [
    seen({ type: 'message', role: 'user', content: [part(pasted), remote] }),
    prompt('With a picture'),
    seen({ type: 'function_call_output', call_id: 'view', output: [remote, part(viewed)] }),
    prompt('Without one'),
  ];
  const file = scratchFile(jsonLines(entries));
  const whole = await drain({ file, format });
  expect(await drain({ file, format, batchBytes: 1 })).toEqual(whole);
  const bytesOf = ({ data }, index) => data.pictures?.map((ref) => pictureIn(entries[2 * index], parsePictureRef(ref)));
  expect(whole.events.map(bytesOf)).toEqual([[pasted], [viewed], undefined]);
  expect(whole.events[1].data.output).toBe('[image]\n[image]');
});
