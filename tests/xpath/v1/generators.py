from tests.xpath.random_xpath1 import random_cases  # noqa: F401
