import { createHash } from "node:crypto";
import { FORMAT_VERSION } from "./store.js";

/** The database's clock, in milliseconds. */
export const NOW = "(extract(epoch FROM statement_timestamp()) * 1000)::bigint";

export type Names = Record<"format" | "records" | "counts" | "commit", string>;

export function namesFor(namespace: string): Names {
  // PostgreSQL cuts a name off at 63 bytes, which could give two servers the same tables.
  const hash = createHash("sha256").update(namespace).digest("hex").slice(0, 12);
  const stem = namespace.length <= 40 ? namespace : `${namespace.slice(0, 27)}_${hash}`;
  const name = (part: string): string => `"mcp_${stem}_${part}"`;
  return {
    format: name("format"),
    records: name("records"),
    counts: name("counts"),
    commit: name("commit"),
  };
}

/** Creates everything unless it is there, one replica at a time, and selects the format version. */
export function createSchema({ format, records, counts, commit }: Names): string {
  return `DO $setup$ BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('${format}'));
    IF to_regclass('${format}') IS NOT NULL THEN RETURN; END IF;
    IF getdatabaseencoding() NOT IN ('UTF8', 'SQL_ASCII') THEN
      RAISE 'its encoding, %, cannot hold all text. Create a database with ENCODING UTF8',
        getdatabaseencoding();
    END IF;

    CREATE TABLE ${format} (version integer PRIMARY KEY);
    INSERT INTO ${format} VALUES (${FORMAT_VERSION});
    CREATE TABLE ${records} (
      scope text COLLATE "C", key text COLLATE "C", value text NOT NULL, version text NOT NULL,
      expires_at bigint, PRIMARY KEY (scope, key));
    CREATE INDEX ON ${records} (expires_at) WHERE expires_at IS NOT NULL;
    -- Rate limits are not worth a flush to disk on every call; a crash resets them.
    CREATE UNLOGGED TABLE ${counts} (
      scope text, key text, hits integer NOT NULL, expires_at bigint NOT NULL,
      PRIMARY KEY (scope, key));

    CREATE FUNCTION ${commit}(owner text, new_version text, checks jsonb, writes jsonb)
    -- A plan made while the table was small must not scan it once it is large.
    RETURNS boolean LANGUAGE plpgsql SET enable_seqscan = off AS $commit$
    DECLARE
      item jsonb;
      clock bigint;
    BEGIN
      -- An absent key has no row to lock, so lock names: 64 per user at most, always in order.
      PERFORM pg_advisory_xact_lock(hashtext('${records}' || owner), slot) FROM (
        SELECT DISTINCT hashtext(touched ->> 'key') & 63 AS slot
        FROM jsonb_array_elements(checks || writes) touched ORDER BY slot) slots;
      clock := extract(epoch FROM clock_timestamp()) * 1000;

      FOR item IN SELECT jsonb_array_elements(checks) LOOP
        IF item ->> 'version' IS DISTINCT FROM (
          SELECT version FROM ${records}
          WHERE scope = owner AND key = item ->> 'key' AND coalesce(expires_at > clock, true)
        ) THEN RETURN false; END IF;
      END LOOP;

      FOR item IN SELECT jsonb_array_elements(writes) LOOP
        IF item ->> 'value' IS NULL THEN
          DELETE FROM ${records} WHERE scope = owner AND key = item ->> 'key';
        ELSE
          INSERT INTO ${records} VALUES
            (owner, item ->> 'key', item ->> 'value', new_version, clock + (item ->> 'ttlMs')::numeric)
          ON CONFLICT (scope, key) DO UPDATE SET
            value = excluded.value, version = excluded.version, expires_at = excluded.expires_at;
        END IF;
      END LOOP;
      RETURN true;
    END $commit$;
  END $setup$;
  SELECT max(version) AS version FROM ${format}`;
}
