import { WindlassError } from '../../core/errors.js';

/** The first rows name no column. Later rows or files may, if they can be surveyed. */
export class KeylessSample extends WindlassError {
  constructor({ code, message, source, line }: WindlassError) {
    super(code, message, { source, line });
  }
}
