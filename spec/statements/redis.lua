-- The Redis backend of store format 1. Each script runs with "prelude" in front of it.

-- name: prelude
-- A user has three Redis keys: a hash from each key to "VERSION\nVALUE", the keys in order, and the
-- keys that expire, scored by when. None has a Redis lifetime, so the three always agree.
-- "due" is the namespace's: it scores each user's expiry key by when it next needs a purge.
local due, records, order, expiry = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local function expired(key)
  local expires = redis.call('ZSCORE', expiry, key)
  return expires and tonumber(expires) <= now
end
local function read(key)
  local row = redis.call('HGET', records, key)
  if not row or expired(key) then return end
  local cut = string.find(row, '\n', 1, true)
  return string.sub(row, 1, cut - 1), string.sub(row, cut + 1)
end
local function remove(key)
  redis.call('HDEL', records, key)
  redis.call('ZREM', order, key)
  redis.call('ZREM', expiry, key)
end

-- name: get
-- key -> version and value, or nil.
local version, value = read(ARGV[1])
return version and { version, value }

-- name: list
-- from, to, limit, optional bytes -> rows, and the last key seen if the script stopped short.
local limit, bytes, rows = tonumber(ARGV[3]), tonumber(ARGV[4] or '') or math.huge, {}
local from, last = '[' .. ARGV[1], nil
for _ = 1, 10 do
  local keys = redis.call('ZRANGEBYLEX', order, from, '(' .. ARGV[2], 'LIMIT', 0, limit + 20)
  for _, key in ipairs(keys) do
    local version, value = read(key)
    if version then rows[#rows + 1], bytes = { key, version, value }, bytes - #value end
    if #rows == limit or bytes <= 0 then return { rows } end
  end
  if #keys < limit + 20 then return { rows } end
  last = keys[#keys]
  from = '(' .. last
end
return { rows, last }

-- name: commit
-- version, number of checks, number of ranges, (key, version)..., (from, to, count)...,
-- (key, value, ttl)... -> 1 or 0. '' means none.
local ranges = 4 + 2 * ARGV[2]
local writes = ranges + 3 * ARGV[3]
for i = 4, ranges - 1, 2 do
  if (read(ARGV[i]) or '') ~= ARGV[i + 1] then return 0 end
end
for i = ranges, writes - 1, 3 do
  local live = 0
  for _, key in ipairs(redis.call('ZRANGEBYLEX', order, '[' .. ARGV[i], '(' .. ARGV[i + 1])) do
    if not expired(key) then live = live + 1 end
  end
  if live ~= tonumber(ARGV[i + 2]) then return 0 end
end
-- A full Redis refuses only a script's first write, and never a delete, so deletes go last.
local soonest = math.huge
for i = writes, #ARGV, 3 do
  local key, value, ttl = ARGV[i], ARGV[i + 1], ARGV[i + 2]
  if value ~= '' then
    redis.call('HSET', records, key, ARGV[1] .. '\n' .. value)
    redis.call('ZADD', order, 0, key)
    if ttl == '' then
      redis.call('ZREM', expiry, key)
    else
      redis.call('ZADD', expiry, now + ttl, key)
      soonest = math.min(soonest, now + ttl)
    end
  end
end
for i = writes, #ARGV, 3 do
  if ARGV[i + 1] == '' then remove(ARGV[i]) end
end
if soonest < tonumber(redis.call('ZSCORE', due, expiry) or math.huge) then
  redis.call('ZADD', due, soonest, expiry)
end
return 1

-- name: findDue
-- Takes only the key "due". limit -> the expiry keys of users who may have expired records.
return redis.call('ZRANGEBYSCORE', due, '-inf', now, 'LIMIT', 0, ARGV[1])

-- name: purge
-- Takes "due" and then the three keys of any number of users. It removes up to ARGV[1] expired
-- records in all, and brings each user's score in "due" up to date.
local left = tonumber(ARGV[1])
for i = 2, #KEYS, 3 do
  records, order, expiry = KEYS[i], KEYS[i + 1], KEYS[i + 2]
  local keys = redis.call('ZRANGEBYSCORE', expiry, '-inf', now, 'LIMIT', 0, left)
  for _, key in ipairs(keys) do remove(key) end
  left = left - #keys
  local soonest = redis.call('ZRANGE', expiry, 0, 0, 'WITHSCORES')[2]
  -- The delete comes first, so that a full Redis allows the write after it.
  redis.call('ZREM', due, expiry)
  if soonest then redis.call('ZADD', due, soonest, expiry) end
end

-- name: count
-- Takes only the counter's key. window -> hits, and milliseconds until they restart.
local hits = redis.call('INCR', KEYS[1])
if hits == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
return { hits, redis.call('PTTL', KEYS[1]) }
