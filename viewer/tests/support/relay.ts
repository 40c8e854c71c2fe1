import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import type { TestContext } from "node:test";

/** A loopback link between the browser and a server, which a test can cut or stall. */
export class Relay {
  private readonly links = new Set<{ browser: Socket; server: Socket }>();
  private isCut = false;

  /** Returns the address at which the server is reached through it. */
  async open(t: TestContext, target: URL): Promise<URL> {
    const listener = createServer((browser) => {
      if (this.isCut) browser.destroy();
      else this.join(browser, connect(Number(target.port), target.hostname));
    });
    await once(listener.listen(0, "127.0.0.1"), "listening");
    t.after(() => {
      this.cut();
      listener.close();
    });
    return Object.assign(new URL(target), { port: (listener.address() as AddressInfo).port });
  }

  private join(browser: Socket, server: Socket): void {
    const link = { browser, server };
    const end = () => {
      this.links.delete(link);
      browser.destroy();
      server.destroy();
    };
    this.links.add(link);
    browser.on("error", end).on("close", end).pipe(server);
    server.on("error", end).pipe(browser);
  }

  cut(): void {
    this.isCut = true;
    for (const { browser } of this.links) browser.destroy();
  }

  mend(): void {
    this.isCut = false;
  }

  /** Stops reading from the server, as a page that is far behind would. */
  stall(): void {
    for (const { server } of this.links) server.unpipe();
  }

  resume(): void {
    for (const { server, browser } of this.links) server.pipe(browser);
  }
}
