// LLVM 22 gives the device a table of the virtual functions while it loads the image.
#pragma clang diagnostic ignored "-Wopenmp-mapping"
#pragma omp begin declare target
struct Wall {
  virtual int doors() { return 0; }
  virtual int windows() { return 0; }
  virtual int floors() { return 1; }
};
struct House : Wall {
  int doors() override { return 2; }
  int windows() override { return 6; }
};
#pragma omp end declare target

int main() {
  House house;
  Wall *any = &house;
  int doors = 0;
#pragma omp target map(to: house) map(from: doors)
  doors = any->doors();
}
