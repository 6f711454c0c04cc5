// Feeds mutated copies of the fixtures to a binary reader, in a process with a capped heap.
// Usage: node bench/fuzz-readers.ts EXTENSION[,EXTENSION] [SECONDS] [SEED]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import { Random } from '../src/engine/numeric/random.ts';
import { readTable } from '../src/io/dataset.ts';
import { InputError } from '../src/schema/errors.ts';
import { mutateBytes } from '../test/io/mutate.ts';

const SEED_DIRECTORIES = ['formats', 'fuzz-seeds'].map((name) =>
  join(import.meta.dirname, '../test/fixtures', name),
);
const MAX_HEAP_MB = 256;
/** Typed arrays live outside the heap, so the resident size is capped too. */
const MAX_RESIDENT_MB = 512;
const MAX_CPU_MS_PER_INPUT = 2000;
const HANG_TIMEOUT_MS = 120_000;

function getCpuMilliseconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** A checksum would catch nearly every change to a zip file, so most changes go into one of its parts. */
function mutateArchive(bytes: Buffer, random: Random): Uint8Array {
  if (random.integer(5) === 0) return mutateBytes(bytes, random);
  const parts: Record<string, Uint8Array> = unzipSync(bytes);
  const names = Object.keys(parts);
  const name = names[random.integer(names.length)];
  const xml = Buffer.from(parts[name]);
  const numbers = [...xml.toString().matchAll(/\d+/g)];
  const { index, 0: digits } = numbers.at(random.integer(numbers.length)) ?? { index: 0, 0: '' };
  const replacement = ['0', '-1', '1048576', '4294967296', '1e308', ''][random.integer(6)];
  parts[name] = random.integer(2)
    ? mutateBytes(xml, random)
    : Buffer.from(
        xml.toString().slice(0, index) + replacement + xml.toString().slice(index + digits.length),
      );
  return zipSync(parts, { level: 0 });
}

async function fuzzReader(extensions: string[], seconds: number, seed: number, directory: string) {
  const fixtures = SEED_DIRECTORIES.flatMap((seedDirectory) =>
    readdirSync(seedDirectory)
      .filter((name) => extensions.includes(extname(name).slice(1)))
      .map((name) => ({ name, bytes: readFileSync(join(seedDirectory, name)) })),
  );
  const random = new Random(seed);
  const tally = { inputs: 0, read: 0, refused: 0, slowestMs: 0, peakMb: 0, cpuSeconds: 0 };
  for (const deadline = Date.now() + 1000 * seconds; Date.now() < deadline; tally.inputs++) {
    const { name, bytes } = fixtures[random.integer(fixtures.length)];
    const path = join(directory, `input${extname(name)}`);
    writeFileSync(path, (name.endsWith('.xlsx') ? mutateArchive : mutateBytes)(bytes, random));
    const start = getCpuMilliseconds();
    try {
      await readTable({ name, path });
      tally.read++;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      tally.refused++;
    }
    tally.slowestMs = Math.max(tally.slowestMs, Math.round(getCpuMilliseconds() - start));
    tally.peakMb = Math.round(process.resourceUsage().maxRSS / 1024);
    if (tally.slowestMs > MAX_CPU_MS_PER_INPUT || tally.peakMb > MAX_RESIDENT_MB)
      throw new Error(`An input exceeded a cap: ${JSON.stringify(tally)}`);
  }
  tally.cpuSeconds = Math.round(getCpuMilliseconds() / 1000);
  console.log(extensions.join(), tally);
}

const [extensions, seconds = '600', seed = '1', childDirectory] = process.argv.slice(2);
if (childDirectory) {
  await fuzzReader(extensions.split(','), Number(seconds), Number(seed), childDirectory);
} else {
  const directory = mkdtempSync(join(tmpdir(), 'ceteris-fuzz-'));
  const { status } = spawnSync(
    process.execPath,
    [
      `--max-old-space-size=${MAX_HEAP_MB}`,
      import.meta.filename,
      extensions,
      seconds,
      seed,
      directory,
    ],
    { stdio: 'inherit', timeout: 1000 * Number(seconds) + HANG_TIMEOUT_MS },
  );
  if (status === 0) rmSync(directory, { recursive: true });
  else console.error(`The reader crashed or hung on the file in ${directory}.`);
  process.exitCode = status ?? 1;
}
