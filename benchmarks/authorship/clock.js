// Lets a recording be replayed faster than it was typed. Key events carry their recorded times, and during a
// replay every clock that a script can read stands at the time of the latest one.
(() => {
  const realNow = performance.now.bind(performance);
  const realStamp = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp").get;
  const origin = Date.now() - realNow();
  const presses = [];
  let standing = null;
  let ahead = 0;

  performance.now = () => standing ?? realNow() + ahead;
  Date.now = () => Math.round(origin + performance.now());
  Object.defineProperty(Event.prototype, "timeStamp", {
    get() {
      return this instanceof KeyboardEvent ? realStamp.call(this) : (standing ?? realStamp.call(this) + ahead);
    },
  });
  for (const type of ["keydown", "keyup"]) addEventListener(type, (event) => (standing = event.timeStamp), true);
  document.addEventListener("keydown", (event) => presses.push([event.timeStamp, Date.now()]), true);

  window.endReplay = () => {
    ahead = performance.now() - realNow();
    standing = null;
    return { presses, ahead, text: document.getElementById("utterance").value };
  };
})();
