import { createRequire } from "node:module";

export function load(code, path) {
  // The copy that the user's own code would get, from where the rule is.
  const require = createRequire(path);
  try {
    require.resolve("json-logic-js");
  } catch {
    return { absent: "Run `npm install json-logic-js` in the file's folder, or set NODE_PATH." };
  }
  const jsonLogic = require("json-logic-js");
  const rule = JSON.parse(code);
  return {
    predict: (row) => jsonLogic.apply(rule, row),
    library: `json-logic-js ${require("json-logic-js/package.json").version}`,
  };
}
