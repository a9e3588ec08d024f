#if defined(__cpp_impl_coroutine)
#include <eventsys/coro.hpp>
#endif
