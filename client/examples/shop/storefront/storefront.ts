// Takes orders, and asks the other two services about each.
// Usage: storefront serve DAEMON PRICING SHIPPING, or storefront replay < EXPORTED
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { connect, Rng, Session } from "randend";

function takeOrder(rng: Rng) {
  return {
    order: rng.child("order").uuid(),
    gift: rng.child("gift").choice(["sticker", "postcard", "pencil"]),
  };
}

// Each service gets a child session of its own, and so never repeats the draws of another.
async function ask(url: string, order: string, session: Session): Promise<string> {
  const reply = await fetch(url, { headers: { "Order-Id": order, "Randen-Token": session.token } });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.text();
}

async function serve(daemon: string, pricing: string, shipping: string) {
  const rngs = (await connect(daemon)).rngs();

  async function checkOut(): Promise<object> {
    const rng = await rngs.next();
    const taken = takeOrder(rng);
    console.log(JSON.stringify({ service: "storefront", ...taken, record: rng.record }));
    const session = Session.fromToken(rng.token);
    const [cents, parcel] = await Promise.all([
      ask(pricing, taken.order, session.child("pricing")),
      ask(shipping, taken.order, session.child("shipping")),
    ]);
    return { ...taken, cents: Number(cents), parcel };
  }

  const server = createServer((_, response) => {
    checkOut().then(
      (receipt) => response.end(JSON.stringify(receipt)),
      (error) => response.writeHead(502).end(String(error)),
    );
  });
  server.listen(0, "127.0.0.1", () => console.log((server.address() as AddressInfo).port));
}

const [mode, daemon, pricing, shipping] = process.argv.slice(2);
if (mode === "serve") {
  await serve(daemon, pricing, shipping);
} else {
  const rng = Rng.replay(readFileSync(0, "utf8"));
  const { order, gift } = takeOrder(rng);
  rng.finish();
  console.log(`order ${order} with a ${gift}`);
}
