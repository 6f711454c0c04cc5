// Reads and hashes one dataset, then prints the CPU seconds of that and the peak megabytes of the process.
import { readDataset } from '../src/io/dataset.ts';

const [path] = process.argv.slice(2);
const start = process.cpuUsage();
await readDataset({ name: path, path });
const { user, system } = process.cpuUsage(start);
const megabytes = Math.round(process.resourceUsage().maxRSS / 1024);
console.log(((user + system) / 1e6).toFixed(2), megabytes);
