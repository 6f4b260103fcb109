import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import oracledb from 'oracledb';
import ResultSetImpl from 'oracledb/lib/impl/resultset.js';
import { Statement } from 'oracledb/lib/thin/statement.js';

// oxlint-disable no-underscore-dangle

export const URL = 'oracle://app:hunter2@127.0.0.1/shop';

const BOOKKEEPING = /^ALTER SESSION|\b(?:all_\w+|nls_database_parameters)\b|^SELECT :text|ROWNUM/;

/** As the library reports a refusal of the server's. */
export const ora = (number, text = 'refused') =>
  new Error(`ORA-${String(number).padStart(5, '0')}: ${text}\nHelp: https://docs.oracle.com/error-help/`);

/** A row of ALL_TAB_COLS. */
export function column(
  name,
  type,
  { precision = null, scale = null, length = 0, unit = 'B', ...flags } = {},
) {
  const { nullable = 'Y', identity = 'NO' } = flags;
  const numbers = [length, precision, scale, length].map((number) => number?.toString() ?? null);
  return [name, type, ...numbers, unit, nullable, 'NO', identity, 'NO'];
}

/** A column of a described query. */
export function field(name, type, sizes) {
  const dbType = oracledb[`DB_TYPE_${type}`];
  return { name, dbType, dbTypeName: dbType.columnTypeName, ...sizes };
}

/**
 * Stands in for the library's connections, in each test of the enclosing suite. It runs no SQL: it notes statements,
 * and answers as it is told to. Options, binds and fetch types still go through the library's own checks.
 */
export function useFakeServer() {
  const { getConnection } = oracledb;
  const server = {
    /** The latest answer whose pattern matches is given: rows, an error, or a function of the binds. */
    on: (pattern, answer) => server.answers.unshift([pattern, answer]),
    hasCharset: (charset) => server.on(/nls_database_parameters/, [[charset, 'APP', '7']]),
    hasTable(columns, key = []) {
      server.on(/FROM all_views/, [['T', 'TABLE', '0', null]]);
      server.on(/FROM all_tab_cols/, columns);
      server.on(
        /constraint_type = 'P'/,
        key.map((name) => [name]),
      );
    },
    /** What was run, but for settings and questions to the catalog. Work tables are called WORK. */
    statements: () =>
      server.log
        .filter((sql) => !BOOKKEEPING.test(sql))
        .map((sql) => sql.replace(/WINDLASS(?:_\w+){5}/g, 'WORK')),
  };

  function answerTo(sql, binds) {
    server.log.push(sql);
    const [, answer = []] = server.answers.find(([pattern]) => pattern.test(sql)) ?? [];
    if (answer instanceof Error) throw answer;
    return typeof answer === 'function' ? answer(binds) : answer;
  }

  function bindNamesOf(sql) {
    const statement = new Statement();
    statement._prepare(sql);
    return [...statement.bindInfoDict.keys()];
  }

  function cursorOver(rows, options) {
    for (const described of server.fields) {
      const fetched = { ...described };
      new ResultSetImpl()._determineFetchType(fetched, options);
      server.fetchTypes.push(fetched.fetchType.name + (fetched.converter ? ', converted' : ''));
    }
    return {
      getRows: async (count) => {
        server.fetches.push(count);
        return rows.splice(0, count);
      },
      close: async () => {},
    };
  }

  function connect() {
    const checks = new oracledb.Connection();
    const socket = Object.assign(new PassThrough(), { bytesRead: 0, bytesWritten: 0 });
    const cut = new Promise((_, reject) => {
      socket.on('close', () => reject(Object.assign(new Error('NJS-500: closed'), { code: 'NJS-500' })));
    });
    cut.catch(() => {});
    // The library makes each call wait for the last.
    let last = Promise.resolve();
    const inTurn =
      (work) =>
      (...given) => {
        const result = last.then(() => Promise.race([cut, work(...given)]));
        last = result.catch(() => {});
        return result;
      };
    server.sockets.push(socket);
    return {
      _impl: { nscon: { ntAdapter: { stream: socket } } },
      execute: inTurn(async (sql, binds = {}, options = {}) => {
        checks._verifyExecOpts(options, false);
        const given = (await checks._processExecuteBinds(binds)).map(({ name, pos }) =>
          String(name ?? pos).toUpperCase(),
        );
        assert.deepEqual(new Set(given), new Set(bindNamesOf(sql)), sql);
        const rows = await answerTo(sql, binds);
        if (typeof rows === 'number') return { rowsAffected: rows };
        return options.resultSet ? { resultSet: cursorOver([...rows], options) } : { rows };
      }),
      executeMany: inTurn(async (sql, rows, options) => {
        checks._verifyExecOpts(options, true);
        assert.equal(
          (await checks._processExecuteManyBinds(rows, options.bindDefs)).length,
          bindNamesOf(sql).length,
        );
        server.inserts.push({ rows, ...options });
        const batchErrors = await answerTo(sql, rows);
        return { rowsAffected: rows.length - batchErrors.length, batchErrors };
      }),
      getStatementInfo: async (sql) => {
        server.parsed.push(sql);
        if (server.fields instanceof Error) throw server.fields;
        return { metaData: server.fields };
      },
      break: async () => void answerTo('(break)'),
      rollback: inTurn(async () => answerTo('(rollback)')),
      close: inTurn(async () => {}),
    };
  }

  beforeEach(() => {
    Object.assign(server, { answers: [], log: [], inserts: [], fetches: [], fetchTypes: [], sockets: [] });
    Object.assign(server, { parsed: [], fields: undefined });
    server.hasCharset('AL32UTF8');
    oracledb.getConnection = async (attributes) => {
      server.attributes = attributes;
      return connect();
    };
  });
  afterEach(() => {
    oracledb.getConnection = getConnection;
    assert.ok(
      server.sockets.every(({ destroyed }) => destroyed),
      'a connection was left open',
    );
  });
  return server;
}
