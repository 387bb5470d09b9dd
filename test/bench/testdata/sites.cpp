// A fifth of a short program with 100 sites. It is compiled five times, with -DPART=part0 to part4.
// Each function has host code of a usual size around its pragma, and a kernel that lasts 100 µs.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <omp.h>

namespace PART {

struct Mesh {
  std::vector<double> density = std::vector<double>(256, 1), energy = density, flux = density;
  std::map<std::string, double> totals;
};

#define STAGE(name)                                                                                       \
  __attribute__((noinline)) static void name(Mesh &mesh, double step) {                                   \
    int n = mesh.density.size();                                                                          \
    if (step <= 0 || mesh.flux.size() != mesh.energy.size()) {                                            \
      std::ostringstream why;                                                                             \
      why << #name << ": a step of " << step << " on " << n << " cells";                                  \
      throw std::invalid_argument(why.str());                                                             \
    }                                                                                                     \
    std::vector<double> weights(n);                                                                       \
    std::transform(mesh.flux.begin(), mesh.flux.end(), weights.begin(),                                   \
                   [step](double flux) { return std::clamp(flux * step, 0.5, 2.0); });                    \
    double *density = mesh.density.data(), *energy = mesh.energy.data(), *weight = weights.data();        \
    _Pragma("omp target map(to: density[0:n], weight[0:n]) map(tofrom: energy[0:n])")                     \
    for (double end = omp_get_wtime() + 100e-6; omp_get_wtime() < end;)                                   \
      for (int i = 1; i < n - 1; i++) energy[i] += step * weight[i] * (density[i + 1] - density[i - 1]);  \
    mesh.totals[#name] += std::accumulate(mesh.energy.begin(), mesh.energy.end(), 0.0) / std::sqrt(step); \
  }
#define CALL(name) name(mesh, step);
#define FIVE(each, p) each(p##0) each(p##1) each(p##2) each(p##3) each(p##4)
#define ALL(each) FIVE(each, advect) FIVE(each, diffuse) FIVE(each, react) FIVE(each, smooth)
ALL(STAGE)

void advance(double step) {
  static Mesh mesh;
  ALL(CALL)
}

} // namespace PART
