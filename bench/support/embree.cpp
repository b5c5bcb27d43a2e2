// Embree 3 on one thread with its default settings, one rtcIntersect1 a ray. See embree.ts.

#include <embree3/rtcore.h>

#include <cstring>

extern "C" RTCScene build(const float* positions, unsigned vertices, const unsigned* indices,
                          unsigned triangles) {
  RTCDevice device = rtcNewDevice("threads=1");
  RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  std::memcpy(
      rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, vertices),
      positions, 12ull * vertices);
  std::memcpy(
      rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, triangles),
      indices, 12ull * triangles);
  rtcCommitGeometry(mesh);
  RTCScene scene = rtcNewScene(device);
  rtcAttachGeometry(scene, mesh);
  rtcCommitScene(scene);
  return scene;
}

// A ray is origin, near, direction, far.
extern "C" void cast(RTCScene scene, const float* rays, unsigned count, float* distances,
                     int* faces) {
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  for (unsigned i = 0; i < count; i++) {
    const float* ray = rays + 8 * i;
    RTCRayHit query;
    query.ray = {ray[0], ray[1], ray[2], ray[3], ray[4], ray[5], ray[6], 0, ray[7], ~0u, 0, 0};
    query.hit.geomID = query.hit.primID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene, &context, &query);
    distances[i] = query.ray.tfar;
    faces[i] = query.hit.primID;
  }
}
