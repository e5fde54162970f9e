"""The views of the Translatability page."""
