import { createHash } from "node:crypto";
import { PURGE_BATCH } from "./backend.js";

export interface Script {
  text: string;
  sha: string;
}

function script(text: string): Script {
  return { text, sha: createHash("sha1").update(text).digest("hex") };
}

// A user has three Redis keys: a hash from each key to "VERSION\nVALUE", the keys in order, and the
// keys that expire, scored by when. None has a Redis lifetime, so the three always agree.
const RECORDS = `
  local records, order, expiry = KEYS[1], KEYS[2], KEYS[3]
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  local function read(key)
    local row = redis.call('HGET', records, key)
    if not row then return end
    local expires = redis.call('ZSCORE', expiry, key)
    if expires and tonumber(expires) <= now then return end
    local cut = string.find(row, '\\n', 1, true)
    return string.sub(row, 1, cut - 1), string.sub(row, cut + 1)
  end
  local function remove(key)
    redis.call('HDEL', records, key)
    redis.call('ZREM', order, key)
    redis.call('ZREM', expiry, key)
  end`;

/** key -> version and value, or nil. */
export const GET = script(`${RECORDS}
  local version, value = read(ARGV[1])
  return version and { version, value }`);

/** from, to, limit -> rows, and the last key seen if the script stopped short. */
export const LIST = script(`${RECORDS}
  local limit, rows = tonumber(ARGV[3]), {}
  local from, last = '[' .. ARGV[1], nil
  for _ = 1, 10 do
    local keys = redis.call('ZRANGEBYLEX', order, from, '(' .. ARGV[2], 'LIMIT', 0, limit + 20)
    for _, key in ipairs(keys) do
      local version, value = read(key)
      if version then rows[#rows + 1] = { key, version, value } end
      if #rows == limit then return { rows } end
    end
    if #keys < limit + 20 then return { rows } end
    last = keys[#keys]
    from = '(' .. last
  end
  return { rows, last }`);

/** version, number of checks, (key, version)..., (key, value, ttl)... -> 1 or 0. '' means none. */
export const COMMIT = script(`${RECORDS}
  local writes = 3 + 2 * ARGV[2]
  for i = 3, writes - 1, 2 do
    if (read(ARGV[i]) or '') ~= ARGV[i + 1] then return 0 end
  end
  -- A full Redis refuses only a script's first write, and never a delete, so deletes go last.
  for i = writes, #ARGV, 3 do
    local key, value, ttl = ARGV[i], ARGV[i + 1], ARGV[i + 2]
    if value ~= '' then
      redis.call('HSET', records, key, ARGV[1] .. '\\n' .. value)
      redis.call('ZADD', order, 0, key)
      if ttl == '' then redis.call('ZREM', expiry, key) else redis.call('ZADD', expiry, now + ttl, key) end
    end
  end
  for i = writes, #ARGV, 3 do
    if ARGV[i + 1] == '' then remove(ARGV[i]) end
  end
  return 1`);

/** -> 1 if there may be more to purge. */
export const PURGE = script(`${RECORDS}
  local keys = redis.call('ZRANGEBYSCORE', expiry, '-inf', now, 'LIMIT', 0, ${PURGE_BATCH})
  for _, key in ipairs(keys) do remove(key) end
  return #keys == ${PURGE_BATCH}`);

/** window -> hits, and milliseconds until they restart. */
export const COUNT = script(`
  local hits = redis.call('INCR', KEYS[1])
  if hits == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
  return { hits, redis.call('PTTL', KEYS[1]) }`);
