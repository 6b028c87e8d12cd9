/** The build bundles a markdown file as its text. */
declare module "*.md" {
  const text: string;
  export default text;
}
