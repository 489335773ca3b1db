-- The PostgreSQL backend of store format 1.
-- {{format}}, {{records}}, {{counts}} and {{commit}} are quoted names, and {{now}} is the statement
-- "now". Every other {{place}} is a quoted literal or a number. A transaction is sent as one
-- message: "begin", and then its statements.

-- name: now
(extract(epoch FROM statement_timestamp()) * 1000)::bigint

-- name: begin
-- At a stricter level, a commit would not see what was written while it waited for a lock.
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
SET LOCAL statement_timeout = {{timeoutMs}}

-- name: setUp
-- Creates everything unless it is there, one replica at a time, and selects the format version.
DO $setup$ BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('{{format}}'));
  IF to_regclass('{{format}}') IS NOT NULL THEN RETURN; END IF;
  IF getdatabaseencoding() NOT IN ('UTF8', 'SQL_ASCII') THEN
    RAISE 'its encoding, %, cannot hold all text. Create a database with ENCODING UTF8',
      getdatabaseencoding();
  END IF;

  CREATE TABLE {{format}} (version integer PRIMARY KEY);
  INSERT INTO {{format}} VALUES (1);
  CREATE TABLE {{records}} (
    scope text COLLATE "C", key text COLLATE "C", value text NOT NULL, version text NOT NULL,
    expires_at bigint, PRIMARY KEY (scope, key));
  CREATE INDEX ON {{records}} (expires_at) WHERE expires_at IS NOT NULL;
  -- Rate limits are not worth a flush to disk on every call; a crash resets them.
  CREATE UNLOGGED TABLE {{counts}} (
    scope text, key text, hits integer NOT NULL, expires_at bigint NOT NULL,
    PRIMARY KEY (scope, key));

  CREATE FUNCTION {{commit}}(owner text, new_version text, checks jsonb, writes jsonb)
  -- A plan made while the table was small must not scan it once it is large.
  RETURNS boolean LANGUAGE plpgsql SET enable_seqscan = off AS $commit$
  DECLARE
    item jsonb;
    clock bigint;
  BEGIN
    -- An absent key has no row to lock, so lock names: 64 per user at most, always in order.
    PERFORM pg_advisory_xact_lock(hashtext('{{records}}' || owner), slot) FROM (
      SELECT DISTINCT hashtext(touched ->> 'key') & 63 AS slot
      FROM jsonb_array_elements(checks || writes) touched ORDER BY slot) slots;
    clock := extract(epoch FROM clock_timestamp()) * 1000;

    FOR item IN SELECT jsonb_array_elements(checks) LOOP
      IF item ->> 'version' IS DISTINCT FROM (
        SELECT version FROM {{records}}
        WHERE scope = owner AND key = item ->> 'key' AND coalesce(expires_at > clock, true)
      ) THEN RETURN false; END IF;
    END LOOP;

    FOR item IN SELECT jsonb_array_elements(writes) LOOP
      IF item ->> 'value' IS NULL THEN
        DELETE FROM {{records}} WHERE scope = owner AND key = item ->> 'key';
      ELSE
        INSERT INTO {{records}} VALUES
          (owner, item ->> 'key', item ->> 'value', new_version, clock + (item ->> 'ttlMs')::numeric)
        ON CONFLICT (scope, key) DO UPDATE SET
          value = excluded.value, version = excluded.version, expires_at = excluded.expires_at;
      END IF;
    END LOOP;
    RETURN true;
  END $commit$;
END $setup$;
SELECT max(version) AS version, current_setting('synchronous_commit') AS sync FROM {{format}}

-- name: flushCommit
-- Goes before a commit where synchronous_commit is off, which would acknowledge what a crash loses.
SET LOCAL synchronous_commit = local

-- name: get
SELECT value, version FROM {{records}}
WHERE scope = {{scope}} AND key = {{key}} AND coalesce(expires_at > {{now}}, true)

-- name: list
-- Misjudging the range's size, the planner would sometimes read all of it and sort.
SET LOCAL enable_sort = off;
SELECT key, value, version FROM {{records}}
WHERE scope = {{scope}} AND key >= {{from}} AND key < {{to}} AND coalesce(expires_at > {{now}}, true)
ORDER BY key LIMIT {{limit}}

-- name: listFitting
-- As list, but only the records that start within so many bytes. The others' values are not read.
SET LOCAL enable_sort = off;
SELECT key, value, version FROM (
  SELECT key, value, version,
    sum(octet_length(value)) OVER (ORDER BY key ROWS UNBOUNDED PRECEDING) - octet_length(value) AS start
  FROM {{records}}
  WHERE scope = {{scope}} AND key >= {{from}} AND key < {{to}} AND coalesce(expires_at > {{now}}, true)
  ORDER BY key LIMIT {{limit}}) listed
WHERE start < {{maxBytes}} ORDER BY key

-- name: commit
SELECT {{commit}}({{scope}}, {{version}}, {{checks}}, {{writes}}) AS ok

-- name: commitWithRanges
-- A key could appear in a range under any of the user's 64 locks, so this takes them all.
SELECT pg_advisory_xact_lock(hashtext('{{records}}' || {{scope}}), slot)
FROM generate_series(0, 63) slot;
SELECT CASE WHEN EXISTS (
  SELECT FROM jsonb_to_recordset({{ranges}}) AS listed ("from" text, "to" text, count integer)
  WHERE listed.count <> (SELECT count(*) FROM (
    SELECT FROM {{records}}
    WHERE scope = {{scope}} AND key >= listed."from" AND key < listed."to"
      AND coalesce(expires_at > extract(epoch FROM clock_timestamp()) * 1000, true)
    LIMIT listed.count + 1) live)
) THEN false ELSE {{commit}}({{scope}}, {{version}}, {{checks}}, {{writes}}) END AS ok

-- name: count
INSERT INTO {{counts}} AS c VALUES ({{scope}}, {{key}}, 1, {{now}} + {{windowMs}})
ON CONFLICT (scope, key) DO UPDATE SET
  hits = CASE WHEN c.expires_at > {{now}} THEN c.hits + 1 ELSE 1 END,
  expires_at = CASE WHEN c.expires_at > {{now}} THEN c.expires_at ELSE excluded.expires_at END
RETURNING hits AS count, least(expires_at - {{now}}, {{windowMs}})::float8 AS "resetMs"

-- name: purge
-- {{table}} is {{records}} or {{counts}}.
DELETE FROM {{table}} WHERE ctid = ANY (ARRAY (
  SELECT ctid FROM {{table}} WHERE expires_at <= {{now}} LIMIT {{limit}} FOR UPDATE SKIP LOCKED))
RETURNING 1
