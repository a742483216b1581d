// What a view says when it has nothing to show: what is missing, and the command that mends it.

const install = "For Arma 2 OA, run `hcd mission install MISSION`. For Arma 3, run `hcd addon install GAMEDIR`. Then start the mission again.";

/** @param {Status} status @returns {string[]} nothing once a game server has called */
export function lackOfScripts({ phase, bridge, supervised_server: server }) {
  if (phase !== "waiting") return [];
  return [
    `${server?.unscripted ? "This run of the game server has not" : "No game server has"} called hcd at ${bridge} yet, since that takes hcd's scripts.`,
    install,
    server ? "If you have done that, `hcd doctor` says what is wrong." : "`hcd setup` hands hcd the server and its HCs, and `hcd doctor` checks it all.",
  ];
}

export const readLogs = "Meanwhile, `hcd report` explains the matches in your server's logs.";
