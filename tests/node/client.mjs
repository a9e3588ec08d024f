// Reads recordings and talks to links, by docs/formats.md.
import { decode, decodeMulti, encode } from "@msgpack/msgpack";
import { connect } from "@nats-io/transport-node";

const options = { useBigInt64: true };
const version = 1;
const [EVENT, CALL, REPLY, FAILURE] = [0, 1, 2, 3];
const reasons = ["nobody serving", "exception", "dropped"];

const [HEADER_BYTES, PIECE_HEAD_BYTES] = [21, 29];
const [LAST_EVENT, FRAME_END, DECLARATION, PART] = [3, 6, 7, 8];

/** Yields the records of each whole piece. It leaves out the checksums. */
function* recordsOf(bytes) {
  for (let at = HEADER_BYTES; at + PIECE_HEAD_BYTES <= bytes.length; ) {
    const size = Number(decode(bytes.subarray(at, (at += PIECE_HEAD_BYTES)), options)[1]);
    if (at + size > bytes.length) return;
    yield* decodeMulti(bytes.subarray(at, (at += size)), options);
  }
}

/** Returns the frames, each a list of events; each event's field names; and whether it is cut. */
export function readRecording(bytes) {
  const header = decodeMulti(bytes, options).next().value;
  if (header?.[0] !== "eventsys-recording") throw new Error("not a recording");
  if (header[1] !== 3) throw new Error(`a recording of version ${header[1]}`);

  const names = [];
  const fields = {};
  const frames = [[]];
  let cut = true;
  for (const record of recordsOf(bytes)) {
    cut = record !== null;
    if (!cut) break;
    const [kind, ...rest] = record;
    if (kind === DECLARATION) fields[names[names.push(rest[0]) - 1]] = [];
    if (kind === PART && rest[0] === 0) fields[names.at(-1)].push(rest[1]);
    if (kind === FRAME_END) frames.push([]);
    if (kind <= LAST_EVENT) {
      frames.at(-1).push({ name: names[rest[1]], key: rest[2]?.[0] ?? null, args: rest[3] });
    }
  }
  if (frames.at(-1).length === 0) frames.pop();
  return { frames, fields, cut };
}

function unwrap(data, ...types) {
  const message = decode(data, options);
  if (message[0] !== version || !types.includes(message[1])) throw new Error("a foreign message");
  return message.slice(1);
}

export class Link {
  #nats;
  #prefix;
  #lastCall = 0;

  static async open(url, prefix = "eventsys") {
    if (!url) throw new Error("a URL is required");
    const link = new Link();
    link.#nats = await connect({ servers: url, noEcho: true });
    link.#prefix = prefix;
    return link;
  }

  close() {
    return this.#nats.close();
  }

  share(name, key, args) {
    const message = encode([version, EVENT, name, key, args], options);
    this.#nats.publish(`${this.#prefix}.event.${name}`, message);
  }

  /** Resolves to the next event of this name. */
  async next(name) {
    for await (const message of this.#nats.subscribe(`${this.#prefix}.event.${name}`, { max: 1 })) {
      const [, , key, args] = unwrap(message.data, EVENT);
      return { key, args };
    }
  }

  /** Resolves to the reply, or rejects with the failure. */
  async call(name, key, args) {
    const id = ++this.#lastCall;
    const request = encode([version, CALL, id, name, key, args], options);
    const answer = await this.#nats.request(`${this.#prefix}.call.${name}`, request, {
      timeout: 30_000,
    });
    const [type, answeredId, ...rest] = unwrap(answer.data, REPLY, FAILURE);
    if (answeredId !== id) throw new Error("an answer to another call");
    if (type === FAILURE) throw new Error(`${reasons[rest[0]]}: ${rest[1]}`);
    return { stopped: rest[0], results: rest[1] };
  }
}
