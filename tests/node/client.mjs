// Reads recordings and talks to links, by docs/formats.md.
import { decode, decodeMulti, encode } from "@msgpack/msgpack";
import { connect } from "@nats-io/transport-node";

const options = { useBigInt64: true };
const version = 1;
const [EVENT, CALL, REPLY, FAILURE] = [0, 1, 2, 3];
const reasons = ["nobody serving", "exception", "dropped"];

/** Returns the frames, each a list of events, and whether the file is cut. */
export function readRecording(bytes) {
  const values = decodeMulti(bytes, options);
  const header = values.next().value;
  if (header?.[0] !== "eventsys-recording") throw new Error("not a recording");
  if (header[1] > version) throw new Error(`a recording of version ${header[1]}`);

  const frames = [];
  let events = [];
  let cut = true;
  try {
    for (const value of values) {
      if (value === null) {
        cut = false;
        break;
      }
      if (Array.isArray(value)) {
        events.push({ name: value[0], key: value[1], args: value[2] });
      } else {
        frames.push(events);
        events = [];
      }
    }
  } catch (error) {
    if (!(error instanceof RangeError)) throw error; // That one means a cut within a value.
  }
  if (events.length > 0) frames.push(events);
  return { frames, cut };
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
