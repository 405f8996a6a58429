<soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/"
               xmlns:track="urn:example:parcel-tracking">
  <soap:Header>
    <track:RequestId soap:mustUnderstand="0">7f3a-0192</track:RequestId>
  </soap:Header>
  <soap:Body>
    <track:TrackResponse>
      <track:Parcel id="PX-204817" weight="2.4">
        <track:Scan at="2026-05-04T16:02:00Z">
          <track:Place>Porto</track:Place>
          <track:Status>Collected</track:Status>
        </track:Scan>
        <track:Scan at="2026-05-05T03:40:00Z">
          <track:Place>Madrid</track:Place>
          <track:Status>In transit</track:Status>
        </track:Scan>
        <track:Scan at="2026-05-06T11:25:00Z">
          <track:Place>Lyon</track:Place>
          <track:Status>Delivered</track:Status>
        </track:Scan>
      </track:Parcel>
    </track:TrackResponse>
  </soap:Body>
</soap:Envelope>
