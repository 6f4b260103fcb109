import { WindlassError } from '../../../core/errors.js';
import { errorOf, type TaskFailure } from '../failure.js';
import { FAILED } from './protocol.js';

const MOST_CHARACTERS = 400;

const TASK_FAILURE = new RegExp(`^RuntimeError: ${FAILED}(\\{.*\\})$`, 'm');

/** A standalone master could not be reached, or gave the application up. What is thrown only follows from that. */
const GIVEN_UP = /Application has been killed\. Reason: (.+)/;

/** Where Spark's texts give a cause, the most telling first. */
const CAUSES = [
  // Python's last words.
  /^[A-Z]\w*Error: (.+)/m,
  /Job aborted due to stage failure: (.+)/,
  /^(?:Exception in thread "main"|:) (?:[\w$]+\.)+\w+: (.+)/m,
  /^(?:Error:|.* ERROR \w+:) (.+)/m,
  // The complaints of Spark's shell scripts.
  /^((?:JAVA_HOME|Failed to find|Could not find|\S+: line \d+:) .+)/m,
];

/** One line from what the launcher caught, if anything, and what Spark printed. A task's failure keeps its code. */
export function sparkError(caught: string | undefined, output: string, ending: string): WindlassError {
  const failure = TASK_FAILURE.exec(caught ?? '')?.[1];
  if (failure !== undefined) return errorOf(JSON.parse(failure) as TaskFailure);
  const causes = [GIVEN_UP.exec(output), ...CAUSES.map((pattern) => pattern.exec(caught ?? output))];
  const cause = causes.find(Boolean)?.[1] ?? caught ?? ending;
  return new WindlassError('IO', `Spark failed: ${cause.slice(0, MOST_CHARACTERS)}`);
}
