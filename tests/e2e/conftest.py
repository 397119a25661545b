import contextlib

import pytest

from cluster.site import Site


@pytest.fixture
def make_site(show_on_failure):
    """Takes the arguments of Site, and returns it started."""
    with contextlib.ExitStack() as sites:
        def make(*arguments, **options):
            site = Site(*arguments, **options)
            sites.callback(site.stop)
            show_on_failure(site.logs)
            return site.start()

        yield make
