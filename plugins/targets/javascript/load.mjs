// From the text rather than the path, so that it is an ES module whatever the file is called.
export async function load(code) {
  const module = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  // A template may have renamed the function.
  const functions = Object.values(module).filter((value) => typeof value === "function");
  const predict = functions.length === 1 ? functions[0] : module.predict;
  if (typeof predict !== "function") throw new Error("it exports no function named predict");
  return { predict };
}
