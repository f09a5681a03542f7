"""A Page as one HTML file that needs nothing else."""

from html import escape

from fairdice.report.page import Page


def render(page: Page) -> str:
    return f"<!doctype html><title>{escape(page.title)}</title><p>{escape(page.verdict)}</p>"
