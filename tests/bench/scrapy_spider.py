"""Runs Scrapy as a peer: it fetches a site and takes each page's text, and indexes nothing."""

import scrapy
from scrapy.linkextractors import LinkExtractor


class TextSpider(scrapy.Spider):
    name = "text"
    custom_settings = {"TELNETCONSOLE_ENABLED": False}  # noqa: RUF012

    async def start(self):
        self.links = LinkExtractor()
        yield scrapy.Request(self.url)

    def parse(self, response):
        if isinstance(response, scrapy.http.HtmlResponse):
            yield {"url": response.url, "text": response.xpath("string(//body)").get()}
            for link in self.links.extract_links(response):
                if link.url.startswith(self.url):
                    yield scrapy.Request(link.url)
