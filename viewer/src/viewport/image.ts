import {
  DataTexture,
  LinearFilter,
  LinearMipmapLinearFilter,
  RepeatWrapping,
  SRGBColorSpace,
  Texture,
} from "three";
import { EXRLoader } from "three/addons/loaders/EXRLoader.js";
import { TIFFLoader } from "three/addons/loaders/TIFFLoader.js";
import type { Numbers } from "../session/protocol";

const ANISOTROPY = 8;
export const WHITE = new DataTexture(Uint8Array.of(255, 255, 255, 255), 1, 1);
WHITE.needsUpdate = true;

/** Rows run from the top. */
async function decode(bytes: Uint8Array<ArrayBuffer>): Promise<Texture> {
  const start = String.fromCharCode(...bytes.subarray(0, 2));
  if (start === "v/") {
    const texture = new EXRLoader().createDataTexture(bytes.buffer);
    return Object.assign(texture, { flipY: true });
  }
  const texture =
    start === "II" || start === "MM"
      ? new TIFFLoader().createDataTexture(bytes.buffer)
      : new Texture(
          await createImageBitmap(new Blob([bytes]), {
            colorSpaceConversion: "none",
            premultiplyAlpha: "none",
          }),
        );
  return Object.assign(texture, { colorSpace: SRGBColorSpace, flipY: false });
}

/** An image file on the GPU, as a uniform. It is white until decoded, and if it cannot be. */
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
