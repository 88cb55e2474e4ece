// From the text rather than the path, so that it is an ES module whatever the file is called.
export async function load(code) {
  const { predict } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  if (typeof predict !== "function") throw new Error("it exports no function named predict");
  return { predict };
}
