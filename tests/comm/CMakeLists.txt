add_library(hg_exchange_check STATIC exchange_check.c)
target_link_libraries(hg_exchange_check PUBLIC hg_test_support)

halogrid_test(exchange SOURCES test_exchange.c USES hg_exchange_check RANKS 1 2 3)
