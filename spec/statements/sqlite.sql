-- The SQLite backend of store format 1.
-- {{format}}, {{records}} and {{expiry}} are quoted names. Each ? is a bound value.

-- name: hasFormat
SELECT 1 FROM sqlite_master WHERE type = 'table' AND '"' || name || '"' = ?

-- name: createFormat
CREATE TABLE IF NOT EXISTS {{format}} (version INTEGER NOT NULL)

-- name: readFormat
SELECT version FROM {{format}}

-- name: createRecords
INSERT INTO {{format}} VALUES (1);
CREATE TABLE {{records}} (
  scope TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, version TEXT NOT NULL,
  expires_at INTEGER, PRIMARY KEY (scope, key));
CREATE INDEX {{expiry}} ON {{records}} (expires_at) WHERE expires_at NOT NULL

-- name: get
-- scope, now, key
SELECT value, version FROM {{records}}
WHERE scope = ? AND (expires_at IS NULL OR expires_at > ?) AND key = ?

-- name: list
-- scope, now, from, to, limit
SELECT key, value, version FROM {{records}}
WHERE scope = ? AND (expires_at IS NULL OR expires_at > ?) AND key >= ? AND key < ?
ORDER BY key LIMIT ?

-- name: countRange
-- scope, now, from, to, limit
SELECT count(*) AS count FROM (
  SELECT 1 FROM {{records}}
  WHERE scope = ? AND (expires_at IS NULL OR expires_at > ?) AND key >= ? AND key < ? LIMIT ?)

-- name: put
-- scope, key, value, version, expires_at
INSERT OR REPLACE INTO {{records}} VALUES (?, ?, ?, ?, ?)

-- name: remove
-- scope, key
DELETE FROM {{records}} WHERE scope = ? AND key = ?

-- name: purge
-- now, limit
DELETE FROM {{records}} WHERE rowid IN (SELECT rowid FROM {{records}} WHERE expires_at <= ? LIMIT ?)

-- name: countFitting
-- scope, now, from, to, limit, bytes -> how many of these records start within that many bytes.
SELECT count(*) AS count FROM (
  SELECT sum(size) OVER (ORDER BY key) - size AS start FROM (
    SELECT key, octet_length(value) AS size FROM {{records}}
    WHERE scope = ? AND (expires_at IS NULL OR expires_at > ?) AND key >= ? AND key < ?
    ORDER BY key LIMIT ?))
WHERE start < ?
