// Holds the client against C++: node check.mjs NATS_SERVER WORKER GOLDEN_DIRECTORY
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { Link, readRecording } from "./client.mjs";

const [natsServer, workerProgram, goldenDirectory] = process.argv.slice(2);

function start(program, args) {
  const child = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"] });
  process.on("exit", () => child.kill("SIGKILL"));
  return child;
}

/** Repeats `attempt` until it no longer throws. */
async function eventually(attempt) {
  for (const deadline = Date.now() + 30_000; ; await sleep(20)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

// The golden recording reads as its text says, and a cut one up to the cut.
const golden = new Uint8Array(readFileSync(`${goldenDirectory}/recording-v3.rec`));
const bytes = Uint8Array.of(0, 255);
const sample = [2, -0, 0.1, 2n ** 64n - 1n, -300, bytes, [["é", 1]], null, [1, "x"], [3, ""]];
const firstFrame = [
  { name: "Key", key: null, args: [65, true] },
  { name: "Damage", key: 7, args: [5, "trap"] },
  { name: "Ping", key: null, args: [1] },
];
const whole = readRecording(golden);
assert.deepEqual(whole.frames.slice(0, 2), [firstFrame, []]);
assert.deepEqual(whole.frames[2].at(-1), { name: "test.Sample", key: 2, args: sample });
assert.deepEqual([whole.fields.Damage, whole.cut], [["amount", "source"], false]);
const shortened = readRecording(golden.subarray(0, -40));
assert.deepEqual([shortened.frames, shortened.cut], [[firstFrame, []], true]);

let log = "";
start(natsServer, ["-a", "127.0.0.1", "-p", "-1"]).stderr.on("data", (text) => (log += text));
const address = await eventually(() => log.match(/connections on (127\.0\.0\.1:\d+)\n/)[1]);
start(workerProgram, [`nats://${address}`, "calls.rec"]).stderr.pipe(process.stderr);
const link = await Link.open(`nats://${address}`);

// Calls end with results, or with each kind of failure.
const reply = await eventually(() => link.call("Divide", null, [7, 2, 0, ""]));
assert.deepEqual(reply, { stopped: false, results: [3, "rest 1"] });
await assert.rejects(link.call("Divide", 4, [7, 0, 0, ""]), /exception: division by zero/);
await assert.rejects(link.call("Divide", null, [7, "two"]), /dropped: .*Divide.*at byte 14/);
await assert.rejects(link.call("Multiply", null, []), /no responders/);

// Every kind of value goes through C++ and comes back.
const outward = [sample[0], Math.fround(0.1), ...sample.slice(2)];
const echo = link.next("test.Sample");
link.share("test.Sample", 1, outward);
const { key, args } = await echo;
args[5] = Uint8Array.from(args[5]);
assert.deepEqual({ key, args }, { key: -2, args: outward });

// So does what JavaScript writes by habit: a double, a timestamp, an object and null.
const now = Date.now();
const plainEcho = link.next("test.Sample");
link.share("test.Sample", 1, [1, 0.1, 0.1, now, 0, null, { é: 1 }, null, [0, 1], [3, null]]);
const plain = (await plainEcho).args;
assert.deepEqual(
  [plain[1], plain[3], plain[5].length, plain[6], plain[9]],
  [Math.fround(0.1), BigInt(now), 0, [["é", 1]], [3, ""]],
);

// The worker is still recording, so its file reads as cut.
const { frames, cut } = readRecording(readFileSync("calls.rec"));
assert.deepEqual(frames.flat(), [
  { name: "Divide", key: null, args: [7, 2, 0, ""] },
  { name: "Divide", key: 4, args: [7, 0, 0, ""] },
]);
assert.ok(cut);

await link.close();
console.log("The Node client agrees with C++.");
process.exit(0);
