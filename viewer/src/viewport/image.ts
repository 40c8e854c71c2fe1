import {
  DataTexture,
  LinearFilter,
  LinearMipmapLinearFilter,
  RepeatWrapping,
  SRGBColorSpace,
  Texture,
} from "three";
import type { Numbers } from "../session/protocol";

const ANISOTROPY = 8;
export const WHITE = new DataTexture(Uint8Array.of(255, 255, 255, 255), 1, 1);
WHITE.needsUpdate = true;

/** Rows run from the top. Colour profiles are ignored, as the engine ignores them. */
async function decode(bytes: Uint8Array<ArrayBuffer>): Promise<Texture> {
  const options = { colorSpaceConversion: "none", premultiplyAlpha: "none" } as const;
  const texture = new Texture(await createImageBitmap(new Blob([bytes]), options));
  return Object.assign(texture, { colorSpace: SRGBColorSpace, flipY: false });
}

/** A PNG or JPEG file on the GPU, as a uniform. It is white until decoded, and if it cannot be. */
export class Image {
  value: Texture = WHITE;
  private disposed = false;

  constructor(file: Numbers, onReady: () => void) {
    decode(new Uint8Array(file)).then((texture) => {
      if (this.disposed) return;
      this.value = Object.assign(texture, {
        wrapS: RepeatWrapping,
        wrapT: RepeatWrapping,
        magFilter: LinearFilter,
        minFilter: LinearMipmapLinearFilter,
        generateMipmaps: true,
        anisotropy: ANISOTROPY,
        needsUpdate: true,
      });
      onReady();
    }, console.warn);
  }

  dispose(): void {
    this.disposed = true;
    if (this.value !== WHITE) this.value.dispose();
  }
}
