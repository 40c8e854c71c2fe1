// A grid is five numbers: its triangle's corners, its level and its first texel.
uniform sampler2D grids;

flat out ivec2 grid;
out vec2 inTriangle;

int mappedCorner() {
  int start = 5 * (gl_VertexID / 3);
  int corner = gl_VertexID % 3;
  grid = ivec2(indexAt(grids, start + 3), indexAt(grids, start + 4));
  inTriangle = vec2(corner == 1, corner == 2);
  return indexAt(grids, start + corner);
}
