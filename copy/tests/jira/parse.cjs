// Jira Cloud's parser for wiki markup.
//
// Run as a program, it reads a JSON array of markup strings and prints an array of their documents.

const fs = require('node:fs');
const { WikiMarkupTransformer } = require('@atlaskit/editor-wikimarkup-transformer');

/** Returns what Jira Cloud makes of `markup`, as a tree in Atlassian Document Format. */
function parse(markup) {
  return new WikiMarkupTransformer().parse(markup).toJSON();
}

module.exports = { parse };

if (require.main === module) {
  const markups = JSON.parse(fs.readFileSync(0, 'utf8'));
  console.log(JSON.stringify(markups.map(parse)));
}
