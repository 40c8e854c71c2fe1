// Strokes with the real pointer. Places are from the canvas's middle, with y up, in units of a
// fiftieth of its height: about a centimetre, when the head of graphs/assets is framed.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";

export type Place = [x: number, y: number];

export class Hand {
  constructor(private readonly page: Page) {}

  private async canvas() {
    const box = await this.page.locator("canvas").boundingBox();
    assert(box);
    return { x: box.x + box.width / 2, y: box.y + box.height / 2, unit: box.height / 50 };
  }

  async pixelOf([right, up]: Place): Promise<{ x: number; y: number }> {
    const { x, y, unit } = await this.canvas();
    return { x: x + right * unit, y: y - up * unit };
  }

  async moveTo(place: Place, steps = 1): Promise<void> {
    const { x, y } = await this.pixelOf(place);
    await this.page.mouse.move(x, y, { steps });
  }

  /** Leaves the button down. */
  async press([first, ...rest]: Place[], button: "left" | "right" = "left"): Promise<void> {
    assert(first);
    await this.moveTo(first);
    await this.page.mouse.down({ button });
    for (const place of rest) await this.moveTo(place);
  }

  async stroke(...places: Place[]): Promise<void> {
    await this.press(places);
    await this.page.mouse.up();
  }

  async pan(by: Place): Promise<void> {
    await this.press([[0, 0], by], "right");
    await this.page.mouse.up({ button: "right" });
  }

  /** By degrees, to the right and up, whichever tool is in hand. */
  async orbit(azimuth: number, elevation: number): Promise<void> {
    await this.page.keyboard.down("Alt");
    await this.stroke([0, 0], [(-50 * azimuth) / 360, (-50 * elevation) / 360]);
    await this.page.keyboard.up("Alt");
  }

  async setRadius(units: number): Promise<void> {
    const pixels = Math.round(units * (await this.canvas()).unit);
    await this.page.getByLabel("Brush radius").fill(String(pixels));
    await this.page.keyboard.press("Enter");
  }
}
