// Each fault strikes while `victim` is inside a tool's body, and settles once all is well again.
import { setTimeout as sleep } from "node:timers/promises";

export const faults = {
  async kill({ victim }) {
    await victim.stop();
    await victim.start();
  },

  /** It wakes past its lease, and after another replica has dealt with the call, if one can. */
  async freeze({ victim, settled, leaseMs }) {
    victim.child.kill("SIGSTOP");
    await sleep(1.5 * leaseMs);
    await Promise.race([settled, sleep(leaseMs + 3000)]);
    victim.child.kill("SIGCONT");
  },

  /** For a while, requests reach the database and their answers are lost. SQLite has no network. */
  async cut({ relay }) {
    if (!relay) return;
    let sent = 0;
    relay.onSend = () => ++sent % 7 === 0 && relay.cut();
    await sleep(300);
    relay.onSend = undefined;
  },

  /** With SQLite the replicas are the database, so all of them die at once. */
  async restart({ relay, database, replicas }) {
    if (!relay) return Promise.all(replicas.map((victim) => faults.kill({ victim })));
    await database.crash();
    await database.start();
  },
};
