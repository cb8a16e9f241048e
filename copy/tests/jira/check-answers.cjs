// Counts the answers that reach a Jira ticket as their reader saw them.
//
// Each Markdown file in a folder holds one answer. It goes through a converter, and the markup is
// read back with Jira Cloud's parser. The answer is intact if none of the CHECKS below finds a
// fault. The checks share no code with copy, so they can judge any converter.
//
// docs/jira.md says how to run this. The exit status is 0 if every answer is intact, 1 if some are
// not, and 2 if the answers could not be checked.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const markdownIt = require('markdown-it')();
const { parse } = require('./parse.cjs');

const USAGE = `usage: node check-answers.cjs FOLDER PROGRAM [ARGUMENT...]
PROGRAM must read Markdown on its standard input and print Jira markup.`;

/** The number that starts a step, such as `2. ` or `2) `. */
const STEP_NUMBER = /^\s*(\d{1,2})[.)]\s+/;

/** A line of the answer is looked for in the ticket by at most this many of its first letters. */
const MAX_OPENING_LENGTH = 14;
/** A line with fewer letters than this would be found by chance, so it is not looked for. */
const MIN_OPENING_LENGTH = 8;

/** Text that a model means exactly as written, although Markdown or Jira may see markup in it. */
const EXACT_TEXT = new RegExp(
  [
    /\\\([^\n]*?\\\)/, // \(a formula\)
    /\\\[[^]{1,400}?\\\]/, // \[a formula\]
    /\$\$[^]{1,400}?\$\$/, // $$a formula$$
    /\b[A-Z]:\\[^\s*"]+/, // C:\a\path
    /\b__[a-z]+__\b/, // __init__
    /\b[a-z0-9]+\*[a-z0-9]+\b/, // a*b
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'g',
);

/** Bold text that starts with a letter, after a space or at the start of a line. */
const BOLD_TEXT = /(?<!\S)\*\*\p{L}[^*]*[^*\s]\*\*/gu;

/**
 * Each check takes the prose lines of the answer and the lines that the ticket shows. It returns
 * the first piece of the answer that has not arrived, or undefined if all is well.
 */
const CHECKS = {
  'line breaks': findLostLine,
  'step numbers': findMisnumberedStep,
  'formulas, paths and names': findChangedText,
  bold: findUnconvertedBold,
};

/** Every line of the answer must start a line of the ticket. */
function findLostLine(prose, ticket) {
  return prose.find((line) => isFindable(line) && counterparts(line, ticket).length === 0);
}

/** Every step must show its own number, whether Jira counts it or the markup has it as text. */
function findMisnumberedStep(prose, ticket) {
  const steps = prose.filter((line) => STEP_NUMBER.test(line) && isFindable(line));
  // A model that writes `1.` on every step expects the steps to be counted.
  if (steps.every((step) => writtenNumber(step) === 1)) {
    return undefined;
  }
  return steps.find((step) => {
    const number = writtenNumber(step);
    const showsNumber = (shown) => shown.countedNumber === number || writtenNumber(shown.text) === number;
    return !counterparts(step, ticket).some(showsNumber);
  });
}

/** Formulas, paths and names must arrive with all their punctuation. */
function findChangedText(prose, ticket) {
  const shownText = withoutSpaces(ticket.map((shown) => shown.text).join(''));
  const exactTexts = withoutInlineCode(prose.join('\n')).match(EXACT_TEXT) ?? [];
  return exactTexts.find((text) => !shownText.includes(withoutSpaces(text)));
}

/** Bold text must not show its asterisks. */
function findUnconvertedBold(prose, ticket) {
  const boldTexts = prose.flatMap((line) => withoutInlineCode(line).match(BOLD_TEXT) ?? []);
  return boldTexts.find((text) => ticket.some((shown) => shown.text.includes(text)));
}

/** The lines of the ticket that start with the same letters as this line of the answer. */
function counterparts(line, ticket) {
  const start = opening(line);
  // A number at the start of a shown line is either that of a step, or a part of the text, as in
  // the heading `## 1. Setup`. Both readings are tried.
  const readings = (text) => [text, text.replace(STEP_NUMBER, '')];
  return ticket.filter((shown) => readings(shown.text).some((text) => letters(text).startsWith(start)));
}

function isFindable(line) {
  return opening(line).length >= MIN_OPENING_LENGTH;
}

/** The first letters of a line of the answer, after the number of a step. */
function opening(line) {
  // From a link's address, a task's box, a tag or an entity on, a ticket may rightly show other letters.
  const [plainStart] = line.replace(STEP_NUMBER, '').split(/\]\(|\]:|\[[ xX]\]|[<&]/);
  return letters(plainStart).slice(0, MAX_OPENING_LENGTH);
}

/** The number with which `text` starts a step, or undefined. */
function writtenNumber(text) {
  const match = STEP_NUMBER.exec(text);
  return match ? Number(match[1]) : undefined;
}

/** Only the letters and digits of `text`, which no converter has a reason to change. */
function letters(text) {
  return text.replace(/[^\p{L}\p{N}]/gu, '');
}

function withoutSpaces(text) {
  return text.replace(/\s+/g, '');
}

function withoutInlineCode(text) {
  return text.replace(/`[^`\n]*`/g, ' ');
}

/** The lines of an answer without the markers of quotes. Those of code blocks and tables are blank. */
function proseLines(answer) {
  const lines = answer.split('\n').map((line) => line.replace(/^(\s*>)+/, ''));
  for (const token of markdownIt.parse(answer, {})) {
    if (['fence', 'code_block', 'table_open'].includes(token.type)) {
      const [firstLine, endLine] = token.map;
      lines.fill('', firstLine, endLine);
    }
  }
  return lines;
}

/** The lines that Jira shows for `markup`. Each has its `text`, and the `countedNumber` of a step. */
function ticketLines(markup) {
  const lines = [];
  // The number of the item that has just started, until its first line takes it.
  let pendingNumber;

  function startLine() {
    lines.push({ countedNumber: pendingNumber, text: '' });
    pendingNumber = undefined;
  }

  function addText(text) {
    // A converter may break up markup with a zero-width space or a word joiner, which nobody sees.
    const [first, ...others] = text.replace(/[\u200b\u2060]/g, '').split('\n');
    lines.at(-1).text += first;
    for (const other of others) {
      startLine();
      lines.at(-1).text += other;
    }
  }

  function visit(node) {
    if (['paragraph', 'heading', 'codeBlock', 'hardBreak'].includes(node.type)) {
      startLine();
    } else if (node.type === 'text') {
      addText(node.text);
    } else if (node.type === 'inlineCard') {
      addText(node.attrs.url);
    }
    for (const [index, child] of (node.content ?? []).entries()) {
      if (node.type === 'orderedList') {
        pendingNumber = index + 1;
      }
      visit(child);
    }
  }

  visit(parse(markup));
  return lines;
}

/** Returns the markup for `answer`, and throws if the converter fails. */
function convert(answer, [program, ...args]) {
  const result = spawnSync(program, args, { input: answer, encoding: 'utf8', maxBuffer: Infinity });
  if (result.status !== 0) {
    throw new Error(`${program} failed: ${result.stderr?.trim() || result.error?.message || 'no message'}`);
  }
  return result.stdout;
}

/** One sentence for each check that the answer in `file` fails. */
function faultsOf(file, converter) {
  // The decoder drops a byte order mark.
  const answer = new TextDecoder().decode(fs.readFileSync(file)).replace(/\r\n?/g, '\n');
  const prose = proseLines(answer);
  const ticket = ticketLines(convert(answer, converter));
  const faults = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    const piece = check(prose, ticket);
    if (piece !== undefined) {
      faults.push(`${name}: ${JSON.stringify(piece.slice(0, 90))}`);
    }
  }
  return faults;
}

/** Prints each fault and then the count, and returns whether every answer is intact. */
function checkFolder(folder, converter) {
  const names = fs.readdirSync(folder).filter((name) => name.endsWith('.md'));
  if (names.length === 0) {
    throw new Error(`${folder} has no .md files`);
  }
  let intact = 0;
  for (const name of names.sort()) {
    let faults;
    try {
      faults = faultsOf(path.join(folder, name), converter);
    } catch (error) {
      throw new Error(`${name}: ${error.message}`);
    }
    for (const fault of faults) {
      console.log(`${name}: ${fault}`);
    }
    if (faults.length === 0) {
      intact += 1;
    }
  }
  console.log(`${intact} of ${names.length} answers arrive intact`);
  return intact === names.length;
}

try {
  const [folder, ...converter] = process.argv.slice(2);
  if (converter.length === 0) {
    throw new Error(USAGE);
  }
  process.exitCode = checkFolder(folder, converter) ? 0 : 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
