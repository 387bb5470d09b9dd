// Runs each of the 100 sites of sites.cpp 18 times, which takes 0.2 s.
namespace part0 { void advance(double step); }
namespace part1 { void advance(double step); }
namespace part2 { void advance(double step); }
namespace part3 { void advance(double step); }
namespace part4 { void advance(double step); }

int main() {
  void (*const parts[])(double) = {part0::advance, part1::advance, part2::advance, part3::advance, part4::advance};
  for (int step = 0; step < 18; step++)
    for (auto advance : parts) advance(0.01);
}
