// Reads code and rows from standard input, and writes each row's result to the file named first.
import { writeFileSync } from "node:fs";
import { json } from "node:stream/consumers";

const { loader, path, code, names, rows } = await json(process.stdin);
const { load } = await import(loader);
const outcome = { engine: `Node ${process.versions.node}`, results: [], problems: [] };

// JSON has no NaN or infinity, so those arrive as {"number": "NaN"}.
const decoded = (value) => (value?.number === undefined ? value : Number(value.number));
const described = (error) => String(error).split("\n")[0].slice(0, 300);

function attempt(predict, values) {
  // Unlike assignment, fromEntries keeps a column named __proto__.
  const row = Object.fromEntries(names.map((name, index) => [name, decoded(values[index])]));
  try {
    return { value: predict(row) };
  } catch (error) {
    return { error: described(error) };
  }
}

try {
  const { predict, library, absent } = await load(code, path);
  outcome.absent = absent;
  if (library) outcome.engine = `${library} on ${outcome.engine}`;
  if (!absent) outcome.results = rows.map((values) => attempt(predict, values));
} catch (error) {
  outcome.problems.push(`The file does not load: ${described(error)}`);
}
writeFileSync(process.argv[2], JSON.stringify(outcome));
process.exit();
